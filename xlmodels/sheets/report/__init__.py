"""The report, and the sheets of numbers behind it.

`report` puts it together, in the order and with the words of `contents`. `writer` adds one table or
figure at a time, to a `document` that is made of `lines`, and to the plainer `listing` sheets.
"""
