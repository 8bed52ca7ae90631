// What an extractor's rules and history say of its state.

import { count } from "./format.js";

const DAY = 86_400_000;

export const siteOf = ({ site }) => (site === "local" ? "Saved files" : site);

export function fieldsOf({ fields, variants }) {
  const asked = Object.keys((fields.items ?? fields).properties ?? {});
  return asked.length ? asked : Object.keys(variants[0].spec.fields);
}

export function healthOf(extractor, versions = []) {
  const rules = extractor.variants.flatMap(({ spec }) => Object.entries(spec.fields));
  const lacking = fieldsOf(extractor).filter(
    (name) => !rules.some(([ruled]) => `${ruled}.`.startsWith(`${name}.`)),
  );
  const guessed = [
    ...new Set(rules.filter(([, rule]) => rule.confidence != null).map(([name]) => name)),
  ];
  const heals = versions.filter(
    ({ reason, createdAt }) => reason === "healed" && Date.now() - new Date(createdAt) < DAY,
  );
  const findings = [
    lacking.length && [
      "Incomplete",
      "bad",
      `There is no rule for ${lacking.join(", ")}. Teach it in the playground.`,
    ],
    heals.length && [
      "Healed",
      "warn",
      `The site changed, and was healed ${count(heals.length, "time")} in the last day.`,
    ],
    guessed.length && [
      "Guessed",
      "warn",
      `Tamis guessed ${guessed.join(", ")}. Teaching confirms or corrects a guess.`,
    ],
  ].filter(Boolean);
  const [title, tone] = findings[0] ?? ["Healthy", "good"];
  return { title, tone, notes: findings.map(([, , note]) => note) };
}
