"""Function summaries: what is known of a function from outside its own body.

Callees: `effects` computes what a function reads, writes and locks, and `call_effects` puts that in a caller's terms.
`certain_accesses` picks those that can be part of a witness, with their offsets and tests as `expressions`.
Callers: `call_graph.callers(function)` finds the call sites in the syntax, each with the loops around it, and says
whether they are all of them. `arguments` computes what they pass.
Other files: `program` records the questions that only they can answer, `export` answers them, and the engine's
`linker` carries both.

A summary describes one build of the files that were seen. It may decide a finding, but never that a fix is safe.
"""
