"""Finding the wrong line in the user's backward code, and a fix for it.

inquiry     leads from a `task` to a `slip`, and keeps only fixes that hold at fresh points
watch       records the code's values, and looks for each `matching` in the `true_pass`
suspicion   finds what each value feeds, which says where to look
repair      tries `edits` there, after a `screen` of their own line
unmended    says what is known where no fix was found
replica     is where all of it runs: on `copies`, on a `leash`, and `quiet`
"""
