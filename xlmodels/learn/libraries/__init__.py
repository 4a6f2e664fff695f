"""The learners that other people's libraries train, one to a module.

Each module has a `fit`, and a function that converts the library's model to one of our plain forms.
The tree modules import their library only when they train, because that can take a second.
"""
