export const brand: string = "Harbour";
