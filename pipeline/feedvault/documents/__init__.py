"""A stored page as an article, whether it is HTML, a PDF or several pages.

This runs in the child process, where a bad document can do no harm. It imports no storage, so that
process is quick to start.
"""
