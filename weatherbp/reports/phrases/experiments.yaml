# What the reports of compare and tune both say, beyond the phrases of the scorecard.

en:
  show_tables: Show the tables
  wet_chance: Chance of a wet step

vi:
  show_tables: Xem các bảng
  wet_chance: Xác suất có mưa
