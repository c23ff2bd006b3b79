"""Formula text, in one direction: tokens, then postfix code, then a program that makes a graph.

No text reaches `eval`.
"""
