"""Formula text: tokens, then statements in postfix, then a graph. No text reaches `eval`."""
