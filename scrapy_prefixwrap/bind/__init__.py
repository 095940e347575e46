"""Decide which place on the page each wanted field is read from.

`assignment.bind` chooses among the columns of a `Sample`, by one kind of `Evidence`. Each kind adds
up features by a table in `weights`. `placing.with_placements` puts the choices into a wrapper.

=============  =====================================================  =======================
evidence       what it knows                                          used by
=============  =====================================================  =======================
`examples`     values that a user typed, or that a spider gave        `teaching`, `fixing`
`by_name`      the names, types and descriptions that a user wants    `asking`
`resemblance`  what the old wrapper's values and labels looked like   `redesign`
=============  =====================================================  =======================

`correcting` turns examples into fixes of a wrapper that was learned by name.
Widening weighs nothing: `same_values` looks for the columns that give exactly the old values.
"""
