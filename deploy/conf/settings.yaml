# Every replica reads this folder. Secrets and addresses come from compose.yaml.
database:
  # Three such pools stay well under PostgreSQL's default of 100 connections.
  pool_size: 16
