"""What pragmas promise, and what breaks the promise.

`contracts` reads the promise, `data_sharing` says what is shared, and `concurrency` and `synchronization` say which
iterations may run at once. `violations` asks `shared_variables` and `shared_memory` for the conflicts, `benign_races`
accepts the benign ones, and `memory_clauses` and `clause_fixes` find the clauses that fix the rest.

`hidden_state` finds races in the library, `known_addresses` those that constants show, and `private_copies` and
`data_clauses` the clauses that lose results. `openacc` reads that standard's directives, and `lanes` finds the
strides of an offloaded loop. `regions` finds the races that lie outside single loops.
"""
