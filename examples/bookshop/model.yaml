# What the bookshop wants to know about. The files in mappings/ say where each fact comes from.
model:
  id: BOOKSHOP
  entities:
    - id: CUSTOMER
      definition: Someone who has opened an account
      attributes:
        - {id: status, type: STRING}
        - {id: street, type: STRING}
        - {id: city, type: STRING}
        - {id: tier, type: STRING, definition: The level reached in the loyalty scheme}

    - id: ORDER
      definition: One paid basket
      attributes:
        - {id: books, type: INTEGER}
        # An amount means nothing without its currency, so the two change as one.
        - id: total
          group:
            - {id: amount, type: "DECIMAL(10,2)"}
            - {id: currency, type: UNIT}

  relationships:
    - {name: PLACED_BY, source_entity_id: ORDER, target_entity_id: CUSTOMER}
