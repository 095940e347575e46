"""Decide which place on the page each wanted field is read from.

`bind` (in `assignment`) does this for every job. It is given the wanted fields, the `Candidates`
that a sample of pages offers, and one kind of `Evidence`:

================  =====================================================  ============
evidence          what it knows                                          job
================  =====================================================  ============
`examples`        values that a user typed, or that a spider gave        `teaching`
`by_name`         the names, types and descriptions that a user wants    `asking`
`same_values`     what the old wrapper read from the same pages          `widening`
`resemblance`     what the old wrapper's values and labels looked like   `redesign`
================  =====================================================  ============
"""
