# What is said of two rival forecasts, by language. Every language has the same keys and {fields}.

en:
  raw: the raw guidance
  raw_of: "the raw forecast of {provider}"
  rival_ahead: >-
    For {label}, {winner} has been better here than {loser}, by {gain} ({score} {lower} against {higher} over {days});
    {certainty}.
  rivals_level: "For {label}, {winner} and {loser} have been level here ({score} {lower} over {days})."
  rival_scores: {mae: typical error, rmse: RMSE, brier: Brier score}
  certainties:
    beyond_chance: that is beyond chance
    may_be_chance: that may still be chance
    too_early: it is too early to tell that from chance
  standing: "{sentence} Checked up to {last}."
  old_standing: "Not checked since {last}, so this may be out of date. {sentence}"

vi:
  raw: mô hình số trị chưa hiệu chỉnh
  raw_of: "dự báo gốc của {provider}"
  rival_ahead: >-
    Về {label}, tại trạm này {winner} tốt hơn {loser} {gain} ({score} {lower} so với {higher} trong {days});
    {certainty}.
  rivals_level: "Về {label}, tại trạm này {winner} và {loser} ngang nhau ({score} {lower} trong {days})."
  rival_scores: {mae: sai số trung bình, rmse: RMSE, brier: điểm Brier}
  certainties:
    beyond_chance: chênh lệch này có ý nghĩa thống kê
    may_be_chance: chênh lệch này vẫn có thể do ngẫu nhiên
    too_early: còn quá sớm để biết đó có phải ngẫu nhiên hay không
  standing: "{sentence} Đánh giá đến {last}."
  old_standing: "Chưa đánh giá lại từ {last}, nên kết quả sau có thể đã cũ. {sentence}"
