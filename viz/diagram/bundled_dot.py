"""Does `dot`'s job with the Graphviz inside pygraphviz: DOT on stdin, the picture on stdout.

It is run as a child process, because a layout inside pygraphviz cannot be interrupted.
"""

import sys

if __name__ == "__main__":
    import pygraphviz

    file_format, engine, *settings = sys.argv[1:]
    graph = pygraphviz.AGraph(string=sys.stdin.buffer.read().decode())
    graph.graph_attr.update(dict(setting.split("=") for setting in settings))
    sys.stdout.buffer.write(graph.draw(format=file_format, prog=engine))
