#include "framework/formats/file_streams.h"

#include "framework/core/cpu_context.h"
#include "framework/formats/tensor_stream.h"
#include "tests/testing.h"

namespace scull::testing {
namespace {

TEST_CASE("a file stream reads whole records, and slices of them") {
  const TempFolder folder;
  std::vector<float> values(50'000);  // several times the stream's window
  for (size_t i = 0; i < values.size(); ++i) values[i] = static_cast<float>(i);
  WriteFileStream(folder / "w", {}, [&](std::ostream& file) {
    for (int i = 0; i < 2; ++i) SerializeToStream(file, MakeTensor({500, 100}, values));
    file.put('\xff');
  });

  const auto file = OpenFileStream("w", FilePermissions::ReadBeneath(folder.path()));
  DenseTensor slice, whole;
  DeserializeFromStream(*file, &slice, *DeviceContextPool::Instance().Get(CPUPlace()), 40'000, {3});
  DeserializeFromStream(*file, &whole);
  CHECK(ToVector<float>(slice) == std::vector<float>{40'000, 40'001, 40'002});
  CHECK(ToVector<float>(whole) == values);
  CHECK(file->get() == 0xff);
  CHECK_FALSE(file->seekg(1, std::ios::end));
  file->clear();
  CHECK_THROWS_AS(DeserializeFromStream(*file, &whole), Error);
}

TEST_CASE("file streams keep to the permissions") {
  const TempFolder inside, outside;
  Put(outside / "secret", "x");
  const FilePermissions reader = FilePermissions::ReadBeneath(inside.path());
  CHECK_THROWS_AS(OpenFileStream(outside / "secret", reader), Error);
  CHECK_THROWS_AS(WriteFileStream("new", reader, [](std::ostream&) {}), Error);
  CHECK_FALSE(std::filesystem::exists(AsPath(inside / "new")));
}

TEST_CASE("a write that fails leaves the old file") {
  const TempFolder folder;
  Put(folder / "w", "old");
  const auto throws = [](std::ostream& file) { SerializeToStream(file << "new", DenseTensor()); };
  const auto fails = [](std::ostream& file) { (file << "new").setstate(std::ios::failbit); };
  CHECK_THROWS_AS(WriteFileStream(folder / "w", {}, throws), Error);
  CHECK_THROWS_AS(WriteFileStream(folder / "w", {}, fails), Error);
  CHECK(Contents(folder / "w") == "old");
}

}  // namespace
}  // namespace scull::testing
