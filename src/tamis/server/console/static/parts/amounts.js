// Amounts as people write them.

const CODES = Intl.supportedValuesOf("currency").join("|");
const CURRENCY = String.raw`(?:[A-Z]{0,2}\p{Sc}|${CODES})`;
const AROUND = new RegExp(String.raw`^(-?)${CURRENCY}\s*|\s*${CURRENCY}$`, "u");
// Each with its decimal mark. The first that fits wins, so 1,200 is a thousand and 1.200 is not.
const NOTATIONS = [
  [/^-?\d+(\.\d+)?$/, "."],
  [/^-?[1-9]\d{0,2}((,\d\d)*,\d{3}|([,\s']\d{3})+)(\.\d+)?$/, "."],
  [/^-?(\d+|[1-9]\d{0,2}([.\s']\d{3})+)(,\d+)?$/, ","],
];

/** The number in `40`, `$1,200` or `39,99 €`. Null for any other text. */
export function amountOf(text) {
  const digits = text.trim().replace(AROUND, "$1");
  const [, mark] = NOTATIONS.find(([pattern]) => pattern.test(digits)) ?? [];
  if (!mark) return null;
  const parts = digits.split(mark).map((part) => part.replace(/[^\d-]/g, ""));
  return Number(parts.join("."));
}
