# A model of Northwind, Microsoft's sample trading company. The data (Ms-PL) is not part of this repository.
model:
  id: NORTHWIND
  entities:
    - id: CATEGORY
      attributes:
        - {id: category_name, type: STRING}
    - id: PRODUCT
      attributes:
        - {id: product_name, type: STRING}
        - {id: list_price, type: NUMBER}
        - {id: discontinued, type: BOOLEAN}
    - id: CUSTOMER
      attributes:
        - {id: company_name, type: STRING}
        - {id: region, type: STRING}
        - {id: country, type: STRING}
    - id: ORDER
      attributes:
        - {id: ordered_at, type: START_TIMESTAMP}
        - {id: shipped_at, type: END_TIMESTAMP}
        - id: freight
          group:
            - {id: freight, type: NUMBER}
            - {id: freight_currency, type: UNIT}
    - id: ORDER_LINE
      attributes:
        - {id: unit_price, type: NUMBER}
        - {id: quantity, type: NUMBER}
        - {id: discount, type: NUMBER}
  relationships:
    - {name: IS_IN, source_entity_id: PRODUCT, target_entity_id: CATEGORY}
    - {name: PLACED_BY, source_entity_id: ORDER, target_entity_id: CUSTOMER}
    - {name: PART_OF, source_entity_id: ORDER_LINE, target_entity_id: ORDER}
    - {name: SELLS, source_entity_id: ORDER_LINE, target_entity_id: PRODUCT}
