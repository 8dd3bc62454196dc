entity_id: CATEGORY
mapping_groups:
  - name: northwind
    tables:
      - table: stage.categories
        primary_keys: [category_id]
        attributes:
          - {id: category_name, transformation_expression: category_name}
