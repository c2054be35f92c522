// Reads the text in a picture with PP-OCR, and draws a box around each line.
//
//   example_ocr DETECTION_MODEL RECOGNITION_MODEL [DICTIONARY] PICTURE BOXED_PICTURE
//
// The dictionary is in the inference.yml beside the recognition model. Older models have none, and
// need a text file with a character on each line.

#include <scull/scull.h>
#include <yaml-cpp/yaml.h>

#include <algorithm>
#include <array>
#include <cstdio>
#include <filesystem>
#include <fstream>
#include <opencv2/imgcodecs.hpp>
#include <opencv2/imgproc.hpp>

using namespace scull;

using Box = std::array<cv::Point2f, 4>;  // clockwise from the top left

// PP-OCR's models take OpenCV's BGR order, channel by channel.
static DenseTensor ToInput(const cv::Mat& picture, const cv::Scalar& mean,
                           const cv::Scalar& deviation, int width) {
  DenseTensor input(DataType::kFloat32, {1, 3, picture.rows, width});
  auto* values = input.mutable_data<float>();
  std::fill_n(values, input.numel(), 0);
  for (int c = 0; c < 3; ++c) {
    cv::Mat channel;
    cv::extractChannel(picture, channel, c);
    const cv::Mat plane(picture.rows, width, CV_32F, values + int64_t{c} * picture.rows * width);
    channel.convertTo(plane.colRange(0, picture.cols), CV_32F, 1 / (255 * deviation[c]),
                      -mean[c] / deviation[c]);
  }
  return input;
}

static Box Corners(const cv::RotatedRect& rectangle) {
  Box p;
  rectangle.points(p.data());
  std::ranges::sort(p, {}, &cv::Point2f::x);
  if (p[0].y > p[1].y) std::swap(p[0], p[1]);
  if (p[2].y > p[3].y) std::swap(p[2], p[3]);
  return {p[0], p[2], p[3], p[1]};
}

// Top to bottom, and left to right within a line.
static void SortForReading(std::vector<Box>& boxes) {
  const auto middle = [](const Box& box) { return (box[0].y + box[2].y) / 2; };
  std::ranges::sort(boxes, {}, middle);
  for (auto line = boxes.begin(); line != boxes.end();) {
    const float reach = middle(*line) + ((*line)[3].y - (*line)[0].y) / 3;
    const auto end =
        std::find_if(line + 1, boxes.end(), [&](const Box& box) { return middle(box) > reach; });
    std::ranges::sort(line, end, {}, [](const Box& box) { return box[0].x; });
    line = end;
  }
}

// The detector marks the core of each line of text, which is grown back to the line's full size.
static std::vector<Box> FindLines(Predictor& detector, const cv::Mat& picture) {
  constexpr double kLongestSide = 960, kIsText = 0.3, kIsLine = 0.6;
  constexpr float kGrowth = 1.5;
  constexpr int kMargin = 32;
  const double ratio = std::min(1.0, kLongestSide / std::max(picture.rows, picture.cols));
  cv::Mat resized;
  cv::resize(picture, resized, {cvCeil(picture.cols * ratio), cvCeil(picture.rows * ratio)});
  // It needs sides that 32 divides, and misses text that has no background around it.
  const auto far_margin = [](int side) { return kMargin + (32 - side % 32) % 32; };
  cv::copyMakeBorder(resized.clone(), resized, kMargin, far_margin(resized.rows), kMargin,
                     far_margin(resized.cols), cv::BORDER_CONSTANT, cv::mean(picture));
  detector.Input(0) = ToInput(resized, {0.485, 0.456, 0.406}, {0.229, 0.224, 0.225}, resized.cols);
  DenseTensor output = detector.Run()[0];
  SCULL_ENFORCE(
      output.rank() == 4 && output.dims().Slice(2, 4) == DDim({resized.rows, resized.cols}),
      "the first model is no text detector");
  const cv::Mat heat(resized.size(), CV_32F, output.data<float>());

  std::vector<std::vector<cv::Point>> outlines;
  cv::findContours(heat > kIsText, outlines, cv::RETR_LIST, cv::CHAIN_APPROX_SIMPLE);
  std::vector<Box> boxes;
  for (int i = 0; i < std::ssize(outlines); ++i) {
    const cv::Rect bounds = cv::boundingRect(outlines[i]);
    cv::Mat inside = cv::Mat::zeros(bounds.size(), CV_8U);
    cv::fillPoly(inside, std::vector<std::vector<cv::Point>>{outlines[i]}, 1, cv::LINE_8, 0,
                 -bounds.tl());
    cv::RotatedRect rectangle = cv::minAreaRect(outlines[i]);
    cv::Size2f& size = rectangle.size;
    if (std::min(size.width, size.height) < 3 || cv::mean(heat(bounds), inside)[0] < kIsLine)
      continue;
    const float margins = kGrowth * size.area() / (size.width + size.height);
    size += cv::Size2f(margins, margins);
    for (cv::Point2f& corner : boxes.emplace_back(Corners(rectangle))) {
      corner = (corner - cv::Point2f(kMargin, kMargin)) / ratio;
    }
  }
  SortForReading(boxes);
  return boxes;
}

// The recogniser scores every character at every step. Class 0 is a gap, and repeats count once.
static std::string ReadLine(Predictor& recognizer, const std::vector<std::string>& characters,
                            const cv::Mat& picture, const Box& box) {
  constexpr int kLeastWidth = 320;
  const auto& declared = recognizer.inputs()[0].dims;
  const int height = declared && declared->at(2) > 0 ? static_cast<int>(declared->at(2)) : 48;
  const int width =
      std::max(1, cvCeil(height * cv::norm(box[1] - box[0]) / cv::norm(box[3] - box[0])));
  const cv::Point2f far(static_cast<float>(width), static_cast<float>(height));
  const Box upright = {{{0, 0}, {far.x, 0}, far, {0, far.y}}};
  cv::Mat line;
  cv::warpPerspective(picture, line, cv::getPerspectiveTransform(box.data(), upright.data()),
                      {width, height}, cv::INTER_CUBIC, cv::BORDER_REPLICATE);
  recognizer.Input(0) =
      ToInput(line, cv::Scalar::all(0.5), cv::Scalar::all(0.5), std::max(width, kLeastWidth));
  const DenseTensor& output = recognizer.Run()[0];

  const int64_t classes = output.dims().at(-1);
  SCULL_ENFORCE(classes == std::ssize(characters) || classes + 1 == std::ssize(characters),
                "the recogniser has ", classes, " classes, which does not fit a dictionary of ",
                characters.size() - 2, " characters");
  std::string text;
  int64_t previous = 0;
  for (int64_t start = 0; start < output.numel(); start += classes) {
    const float* scores = output.data<float>() + start;
    const int64_t best = std::max_element(scores, scores + classes) - scores;
    if (best != std::exchange(previous, best)) text += characters[best];
  }
  return text;
}

static std::vector<std::string> ReadDictionary(const std::filesystem::path& path) try {
  std::ifstream file(path);
  SCULL_ENFORCE(file.good(), "it cannot be opened");
  if (path.extension() == ".yml" || path.extension() == ".yaml") {
    const YAML::Node list = YAML::Load(file)["PostProcess"]["character_dict"];
    SCULL_ENFORCE(list.IsSequence(), "it has no list at PostProcess.character_dict");
    return list.as<std::vector<std::string>>();
  }
  std::vector<std::string> characters;
  for (std::string line; std::getline(file, line);) {
    if (line.starts_with("\xEF\xBB\xBF")) line.erase(0, 3);
    characters.push_back(line.substr(0, line.find('\r')));
  }
  return characters;
} catch (const std::exception& error) {
  Fail(StatusCode::kInvalidArgument, "cannot read the dictionary '", path.string(),
       "': ", error.what());
}

static std::filesystem::path SettingsOf(const std::filesystem::path& model) {
  return (is_directory(model) ? model : model.parent_path()) / "inference.yml";
}

int main(int argc, char** argv) try {
  if (argc != 5 && argc != 6) {
    std::fprintf(stderr,
                 "usage: %s DETECTION_MODEL RECOGNITION_MODEL [DICTIONARY] PICTURE BOXED_PICTURE\n",
                 argv[0]);
    return 2;
  }
  const char* picture_path = argv[argc - 2];
  const char* boxed_path = argv[argc - 1];
  Predictor detector(argv[1]);
  Predictor recognizer(argv[2]);
  std::vector<std::string> characters = ReadDictionary(argc == 6 ? argv[3] : SettingsOf(argv[2]));
  characters.insert(characters.begin(), "");  // the gap
  characters.emplace_back(" ");
  const cv::Mat picture = cv::imread(picture_path);
  SCULL_ENFORCE(!picture.empty(), "cannot read the picture '", picture_path, "'");

  cv::Mat boxed = picture.clone();
  for (const Box& box : FindLines(detector, picture)) {
    std::puts(ReadLine(recognizer, characters, picture, box).c_str());
    cv::polylines(boxed, std::vector<cv::Point>(box.begin(), box.end()), true, {0, 0, 255}, 1,
                  cv::LINE_AA);
  }
  SCULL_ENFORCE(cv::imwrite(boxed_path, boxed), "cannot write '", boxed_path, "'");
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
