entity_id: ORDER_LINE
mapping_groups:
  - name: northwind
    tables:
      - table: stage.order_details
        primary_keys:
          - order_id || '|' || product_id
        ingestion_strategy: TRANSACTIONAL
        batch_expression: updated_at
        attributes:
          - {id: unit_price, transformation_expression: unit_price}
          - {id: quantity, transformation_expression: quantity}
          - {id: discount, transformation_expression: discount}
    relationships:
      - {id: ORDER_LINE_PART_OF_ORDER, source_table: stage.order_details, target_transformation_expression: order_id}
      - {id: ORDER_LINE_SELLS_PRODUCT, source_table: stage.order_details, target_transformation_expression: product_id}
