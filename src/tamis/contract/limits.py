"""The stated limits of size and nesting."""

MIB = 1024 * 1024

MAX_PAGE_BYTES = 16 * MIB
MAX_FILE_BYTES = 64 * MIB  # a PDF, a sitemap or a request body
MAX_URL_LENGTH = 16_384
MAX_REDIRECTS = 20
MAX_FIELDS = 200
MAX_SCHEMA_DEPTH = 8
CHUNK_CHARS = 2000  # by default
# A suggestion less likely than this is listed, but not put into a command that is ready to run.
LEAST_TO_FILL_IN = 0.05
