-- What reaches the shop's tables on 3 March 2024. Run it once: tidemark sql - < data/next_day.sql
BEGIN;

-- Ada has moved to York.
INSERT INTO stage.address_snapshots VALUES
    ('2024-03-03', 'ada',  '29 Margin Street', 'York'),
    ('2024-03-03', 'bo',   '18 Folio Road',    'Lund'),
    ('2024-03-03', 'cleo', '7 Vellum Yard',    'Ghent');

-- A row comes a day late: Bo's account was paused between the two rows that say 'active'.
INSERT INTO stage.status_changes VALUES ('bo', 'paused', '2024-03-02 08:00');

-- Three more orders. The first ties with the watermark that the last load left.
INSERT INTO stage.orders VALUES
    (104, 'bo',   2, 310.00, 'sek', '2024-03-02 22:55', '2024-03-02 23:00'),
    (105, 'ada',  1,   9.99, 'gbp', '2024-03-03 08:15', '2024-03-03 23:00'),
    (106, 'ada',  4,  52.00, 'gbp', '2024-03-03 19:30', '2024-03-03 23:00');

COMMIT;
