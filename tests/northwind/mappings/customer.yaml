entity_id: CUSTOMER
mapping_groups:
  - name: northwind
    tables:
      - table: stage.customers
        primary_keys: [customer_id]
        ingestion_strategy: FULL_LOG
        entity_effective_timestamp_expression: updated_at
        attributes:
          - {id: company_name, transformation_expression: company_name}
          - {id: region, transformation_expression: region}
          - {id: country, transformation_expression: country}
