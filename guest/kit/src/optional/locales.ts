// date-fns's locales, for the languages that Intl has here and a few more that artifacts often ask for.
export { ar, de, enAU, enCA, enGB, enIN, enUS, es, fr, he, hi, id, it, ja, ko, nl, pl, pt, ptBR, ru, sv, th, tr, uk, vi, zhCN, zhTW } from "date-fns/locale";
