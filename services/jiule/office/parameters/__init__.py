"""What each operation takes.

A field is in the path if the path names it, and otherwise in a GET's query or a POST's JSON body.
"""
