"""Works out the rules for a schema on a site, and keeps them right. It does no I/O.

    index ▸ candidates ▸ features ▸ score ▸ decide ▸ write the rule ▸ verify ▸ store

index/        a page, indexed once
candidates/   everything on it that could be a value
features/     facts about each candidate: its name, shape, place, column and history
scoring/      the trained scorer, and the one decision
rules/        from a value to a verified rule
lifecycle/    `check` a stored variant; `review` a page, to compile or heal; `teach`
words/        the word lists that feed the index and the features
llm/          a language model's answer, as more values to write rules for
"""
