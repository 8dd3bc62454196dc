entity_id: ORDER
mapping_groups:
  - name: northwind
    tables:
      - table: stage.orders
        primary_keys: [order_id]
        ingestion_strategy: INCREMENTAL
        batch_expression: updated_at
        attributes:
          - {id: ordered_at, transformation_expression: order_date}
          - {id: shipped_at, transformation_expression: shipped_date}
          - {id: freight, transformation_expression: freight}
          - {id: freight_currency, transformation_expression: "'USD'"}
    relationships:
      - {id: ORDER_PLACED_BY_CUSTOMER, source_table: stage.orders, target_transformation_expression: customer_id}
