# Every setting has a default, and a variable that overrides it: PURSER_PORT, PURSER_DATABASE_URL and so on.

# port: 7420
# public_url: https://purser.example.com

# Unset, the embedded database in the data folder serves.
# database:
#   url: ${env:DATABASE_URL}

deletions_enabled: true
