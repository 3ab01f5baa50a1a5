"""`promptc host`: the server, the studio and its reviews, for a whole company, from one folder.

It runs as two processes, so that no author's work can slow down or stop a colleague's request. `server` is the
runtime's server on the teams' bundles, and passes each request for `/studio` on to `studio`, which writes them.
"""
