"""A whole site in one zip file, which either database can load.

manifest.json    the format, the migrations applied, and the tables and files that follow
tables/NAME      rows, in frames of an 8-byte length and a MessagePack list
files/NAME       what the rows name in the file storage
secret_key       signs sessions, sign-in links and the snippet's tokens
"""
