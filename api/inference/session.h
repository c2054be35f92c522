#pragma once

#include <map>

#include "api/inference/paddle_analysis_config.h"
#include "api/predictor.h"

namespace paddle_infer::scull_detail {

scull::PredictorOptions OptionsOf(const paddle::AnalysisConfig& config);
scull::Predictor::DeviceSettings SettingsOf(const paddle::AnalysisConfig& config);
scull::DataType ToScull(DataType type);
DataType FromScull(scull::DataType dtype);

// What a predictor and its handles share.
class Session {
 public:
  explicit Session(const paddle::AnalysisConfig& config);
  std::shared_ptr<Session> Clone() const;

  scull::Predictor& predictor() { return predictor_; }
  scull::Place PlaceOf(PlaceType place) const;
  bool matches_inputs_by_name() const { return inputs_by_name_; }

  // As in Paddle, a handle of either kind can read any input, output or weight.
  const scull::DenseTensor& Read(const Port& port);
  scull::DenseTensor& Write(const Port& port);
  scull::DataType TypeOf(const Port& port);
  // Runs leave that output in `memory`, for as long as it fits there.
  void LendForOutput(const Port& port, scull::DenseTensor memory);

  void Run();

 private:
  Session(scull::Predictor predictor, int gpu, bool inputs_by_name);

  scull::Predictor predictor_;
  int gpu_;
  bool inputs_by_name_;
  std::map<int, scull::DenseTensor> lent_outputs_;
};

}  // namespace paddle_infer::scull_detail
