# What the report of tune says.

en:
  kind: Tuning report
  design: "Chosen by {folds} blocked folds of the record before {date}. Scores are {leads}."
  mean_of_leads: means over the leads
  at_lead: "for {lead} ahead"
  of_all: "Q² is over all variables, and {score} is that of {variable}. s is the seconds to train one fold."
  of_one: "Q² and {score} are those of {variable}. s is the seconds to train one fold."
  in_unit: " in {unit}"
  fixed_direction: The network for wind direction has a fixed size, so only tune.search can change it.
  own_rain_network: With the settings as given, and in any trial that repeats them, rain is forecast by a small perceptron with settings of its own.
  settings:
    network.hidden: Hidden neurons
    recurrent.neurons: Recurrent neurons
    som.neurons: Neurons of the map
    hopfield.patterns: Stored patterns
    network.activation: Activation
    training.rate: Learning rate
  sweeps:
    size: Score against size
    network.hidden: Score against hidden size
    network.activation: Score against activation
    training.rate: Score against learning rate
  sweep_captions:
    size: Where the training score goes on improving and the held-out one does not, the network is overfitting.
    network.hidden: The neurons in each hidden layer. Where the training score goes on improving and the held-out one does not, the network is overfitting.
    network.activation: The hidden neurons' activation, at the best size. The rate is still the given one, which may suit one activation better than another.
    training.rate: The learning rate, at the best size and activation.
  roles: {winner: winner, settings as given: settings as given}
  training: "training {score}"
  held_out: "held-out {score}"
  training_line: training
  held_out_line: held out
  all_variables: All variables
  best: best
  failed: failed
  why_failed: "{name} failed: {reason}"
  levelled_off: "Growth ended: no larger size gained over {tolerance} in held-out Q²."
  levelled_off_share: "Growth ended: no larger size gained over {tolerance} × (1 − Q²) in held-out Q²."
  growth_failed: Growth ended at a size that could not be trained.
  still_rising: Q² was still rising at the largest size; list larger ones in tune.hidden to go on.
  search: Search
  search_caption: Every combination in tune.search. At each value of a setting, a chart shows the best combination that has it.
  references: For comparison
  references_caption: The settings as they were given, and the two baselines, on the same folds. The file trials.csv has every trial.
  test: The test
  choice: "Best: {changes}"
  no_change: "Best: the settings as given"
  tested: "Tested on {first} to {last}, which had no part in the choice."
  skill: "Its {variable} skill there is {climatology} against climatology and {persistence} against persistence."

vi:
  kind: Báo cáo dò tham số
  design: "Chọn bằng kiểm định chéo {folds} phần theo khối, trên số liệu trước ngày {date}. Điểm số là {leads}."
  mean_of_leads: trung bình các hạn dự báo
  at_lead: "của hạn {lead}"
  of_all: "Q² tính trên mọi yếu tố, còn {score} là của {variable}. s là số giây huấn luyện một phần."
  of_one: "Q² và {score} là của {variable}. s là số giây huấn luyện một phần."
  in_unit: " ({unit})"
  fixed_direction: Mạng cho hướng gió có kích thước cố định, nên chỉ tune.search mới thay đổi được nó.
  own_rain_network: Với thiết lập ban đầu, và ở mọi lần thử trùng với thiết lập đó, mưa được dự báo bằng một mạng perceptron nhỏ có thiết lập riêng.
  settings:
    network.hidden: Số nơ-ron ẩn
    recurrent.neurons: Số nơ-ron hồi quy
    som.neurons: Số nơ-ron của bản đồ
    hopfield.patterns: Số mẫu lưu trữ
    network.activation: Hàm kích hoạt
    training.rate: Tốc độ học
  sweeps:
    size: Điểm số theo kích thước
    network.hidden: Điểm số theo kích thước lớp ẩn
    network.activation: Điểm số theo hàm kích hoạt
    training.rate: Điểm số theo tốc độ học
  sweep_captions:
    size: Khi điểm huấn luyện vẫn tốt lên mà điểm kiểm định thì không, mạng đang quá khớp.
    network.hidden: Số nơ-ron trong mỗi lớp ẩn. Khi điểm huấn luyện vẫn tốt lên mà điểm kiểm định thì không, mạng đang quá khớp.
    network.activation: Hàm kích hoạt của nơ-ron ẩn, ở kích thước tốt nhất. Tốc độ học vẫn như ban đầu, và có thể hợp với hàm này hơn hàm khác.
    training.rate: Tốc độ học, ở kích thước và hàm kích hoạt tốt nhất.
  roles: {winner: được chọn, settings as given: thiết lập ban đầu}
  training: "{score} huấn luyện"
  held_out: "{score} kiểm định"
  training_line: huấn luyện
  held_out_line: kiểm định
  all_variables: Mọi yếu tố
  best: tốt nhất
  failed: thất bại
  why_failed: "{name} thất bại: {reason}"
  levelled_off: "Dừng tăng kích thước: không mạng lớn hơn nào tăng Q² kiểm định quá {tolerance}."
  levelled_off_share: "Dừng tăng kích thước: không mạng lớn hơn nào tăng Q² kiểm định quá {tolerance} × (1 − Q²)."
  growth_failed: Việc tăng kích thước dừng ở một mạng không huấn luyện được.
  still_rising: Q² vẫn tăng ở kích thước lớn nhất; hãy thêm kích thước lớn hơn vào tune.hidden để tiếp tục.
  search: Tìm kiếm
  search_caption: Mọi tổ hợp trong tune.search. Ở mỗi giá trị của một thiết lập, hình vẽ cho tổ hợp tốt nhất có giá trị đó.
  references: Để so sánh
  references_caption: Thiết lập ban đầu và hai dự báo đối chứng, trên cùng các phần. Tệp trials.csv có mọi lần thử.
  test: Kiểm tra
  choice: "Tốt nhất: {changes}"
  no_change: "Tốt nhất: thiết lập ban đầu"
  tested: "Kiểm tra trên giai đoạn {first} đến {last}, vốn không tham gia vào việc lựa chọn."
  skill: "Ở giai đoạn đó, điểm kỹ năng của {variable} là {climatology} so với khí hậu và {persistence} so với quán tính."
