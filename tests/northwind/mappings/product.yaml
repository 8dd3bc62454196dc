entity_id: PRODUCT
mapping_groups:
  - name: northwind
    tables:
      - table: stage.products
        primary_keys: [product_id]
        ingestion_strategy: FULL
        entity_effective_timestamp_expression: updated_at
        attributes:
          - {id: product_name, transformation_expression: product_name}
          - {id: list_price, transformation_expression: unit_price}
          - {id: discontinued, transformation_expression: discontinued = 1}
    relationships:
      - {id: PRODUCT_IS_IN_CATEGORY, source_table: stage.products, target_transformation_expression: category_id}
