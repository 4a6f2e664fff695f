"""What the command line, the ribbon and the Python calls do: one module for each job.

A door imports only the job that it runs, so that loading a model waits for no training library.
"""
