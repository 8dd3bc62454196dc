entity_id: ORDER
mapping_groups:
  - name: shop
    tables:
      # An order never changes. It is dated by when it was placed, and found by when it reached the warehouse.
      - table: stage.orders
        primary_keys: [order_id]
        ingestion_strategy: TRANSACTIONAL
        entity_effective_timestamp_expression: ordered_at
        batch_expression: ingested_at
        attributes:
          - {id: books, transformation_expression: books}
          - {id: amount, transformation_expression: amount}
          - {id: currency, transformation_expression: upper(currency)}
    relationships:
      - id: ORDER_PLACED_BY_CUSTOMER
        source_table: stage.orders
        target_transformation_expression: customer_id
