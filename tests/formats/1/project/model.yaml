model:
  id: formats
  entities:
    - id: item
      attributes:
        - {id: colour, type: STRING}
