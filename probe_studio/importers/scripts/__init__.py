"""A game's scripts, in C# or GDScript. They are parsed and worked out here, and never run.

`parsing.parse` gives the classes of a file as the nodes of `tree`. A `script.Script` joins a class to its
bases, and says what guards a statement and what assigns to a name. An `evaluator.Evaluator` steps through its
methods, and a `survey.Survey` gives an expression's value in any frame. Each `values.Value` says where it
came from and what leaves it in doubt. An `engine.Engine` answers for all that is not in the scripts.
"""
