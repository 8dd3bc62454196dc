-- The shop's tables on the evening of 2 March 2024. All of the data is made up.
-- `tidemark init` has run this file. For another warehouse: tidemark sql - < data/seed.sql
BEGIN;

CREATE SCHEMA IF NOT EXISTS stage;

CREATE TABLE stage.status_changes (customer_id text, status text, changed_at timestamp);
INSERT INTO stage.status_changes VALUES
    ('ada',   'trial',  '2024-03-01 09:00'),
    ('ada',   'active', '2024-03-01 12:00'),
    ('bo',    'active', '2024-03-01 10:00'),
    ('bo',    'active', '2024-03-02 16:00'),
    ('cleo',  'trial',  '2024-03-02 11:00');

CREATE TABLE stage.address_snapshots (copied_on date, customer_id text, street text, city text);
INSERT INTO stage.address_snapshots VALUES
    ('2024-03-01', 'ada',  '4 Quill Lane',  'Leeds'),
    ('2024-03-01', 'bo',   '18 Folio Road', 'Lund'),
    ('2024-03-02', 'ada',  '4 Quill Lane',  'Leeds'),
    ('2024-03-02', 'bo',   '18 Folio Road', 'Lund'),
    ('2024-03-02', 'cleo', '7 Vellum Yard', 'Ghent');

CREATE TABLE stage.loyalty (customer_id text, tier text, awarded_at timestamp);
INSERT INTO stage.loyalty VALUES
    ('ada', 'silver', '2024-03-01 12:00'),
    ('bo',  'bronze', '2024-03-01 10:00');

CREATE TABLE stage.orders (
    order_id integer, customer_id text, books integer, amount decimal(10, 2), currency text,
    ordered_at timestamp, ingested_at timestamp
);
INSERT INTO stage.orders VALUES
    (101, 'ada',  2,  24.50, 'gbp', '2024-03-01 12:05', '2024-03-01 23:00'),
    (102, 'bo',   1, 189.00, 'sek', '2024-03-01 17:40', '2024-03-01 23:00'),
    (103, 'cleo', 3,  41.97, 'eur', '2024-03-02 11:20', '2024-03-02 23:00');

COMMIT;
