# Commands use the connection named dev, unless --connection names another.
connections:
  dev:
    type: duckdb
    database: warehouse.duckdb

  # production:
  #   type: postgresql
  #   host: localhost
  #   database: warehouse
  #   user: loader
  #   password: ${WAREHOUSE_PASSWORD}
