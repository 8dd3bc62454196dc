# The things that you keep history of. Each entity is loaded by a file in mappings/.
# To begin, put the commented lines in place of `entities: []`, and rename mappings/customer.yaml.sample.
model:
  id: MY_MODEL
  entities: []
  # entities:
  #   - id: CUSTOMER
  #     attributes:
  #       - {id: email, type: STRING}
  #       - {id: credit_limit, type: NUMBER}
