"""A game's scripts, in C# or GDScript. They are parsed and worked out here, and never run.

`parsing.parse` gives the classes of a file as the nodes of `tree`. A `script.Script` joins a class to its
bases, and says what guards a statement and what assigns to a name. An `evaluator.Evaluator` gives the
`values.Value` of an expression, with where it came from and what leaves it in doubt. It asks an
`engine.Engine` for all that is not in the scripts.
"""
