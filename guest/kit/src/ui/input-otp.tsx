import { OTPInput, OTPInputContext } from "input-otp";
import { useContext, type ComponentProps } from "react";
import { preset, styled } from "./styled";
import { cn } from "./utils";

export const InputOTP = preset("InputOTP", OTPInput, { containerClassName: "flex gap-2 items-center", pushPasswordManagerStrategy: "none" });
export const InputOTPGroup = styled("InputOTPGroup", "div", "flex gap-1");
export const InputOTPSeparator = preset("InputOTPSeparator", "div", { role: "separator", children: "–" });

export function InputOTPSlot({ index, className, ...props }: ComponentProps<"div"> & { index: number }) {
  const slot = useContext(OTPInputContext).slots?.[index];
  return (
    <div {...props} className={cn("grid place-items-center w-9 h-9 text-sm border border-input rounded-md", slot?.isActive && "outline-2 outline-ring", className)}>
      {slot?.char}
    </div>
  );
}
