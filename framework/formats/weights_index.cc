#include "framework/formats/weights_index.h"

#include <algorithm>
#include <set>

#include "framework/formats/file_kind.h"
#include "framework/formats/safetensors.h"

namespace scull {
namespace {

bool StartsRecord(ByteCursor& cursor, RecordKind kind) try {
  ReadRecordHeader(cursor, kind);
  return true;
} catch (const Error&) {
  return false;
}

std::vector<StoredTensor> IndexRecords(const ByteSource& source, const WeightsQuery& query) {
  std::vector<StoredTensor> found;
  found.reserve(query.names.size());
  ByteCursor cursor(source);
  uint64_t hinted = 0;
  for (const std::string& name : query.names) {
    // Or each header would be a wait for the disk, which would be idle in between.
    constexpr uint64_t kLead = 8 << 20;
    for (; query.reads_ahead && hinted < cursor.position() + kLead; hinted += kLead) {
      source.WillRead(hinted, kLead);
    }
    const bool is_at_end = cursor.remaining() == 0;
    try {
      found.push_back(ReadRecordHeader(cursor, query.kind));
    } catch (const Error& error) {
      Fail(error.code(), source.name(), " (", source.size(), " bytes): tensor '", name, "' (",
           found.size() + 1, " of ", query.names.size(), ") ", error.what(),
           is_at_end ? ", unless it holds the weights of a smaller model" : "");
    }
    StoredTensor& stored = found.back();
    stored.offset = cursor.position();
    cursor.Seek(stored.offset + stored.tensor.bytes());
    if (query.check) query.check(name, stored.tensor);
  }
  if (query.allow_partial || cursor.remaining() == 0) return found;
  const uint64_t used = cursor.position();
  const char* advice = !query.check ? ". To load only the first tensors, set allow_partial"
                       : StartsRecord(cursor, query.kind)
                           ? kWrongPair
                           : ". The rest is not a tensor, so the file is damaged. Get it again";
  Fail(StatusCode::kInvalidArgument, source.name(), " has ", source.size() - used,
       " bytes left over: the ", found.size(), " tensors asked for take ", used, " of its ",
       source.size(), " bytes", advice);
}

std::vector<StoredTensor> IndexSafetensors(const ByteSource& source, const WeightsQuery& query) {
  SCULL_ENFORCE(query.kind == RecordKind::kDense, source.name(),
                " is a safetensors file, which cannot hold SelectedRows");
  const std::map<std::string, StoredTensor> index = ReadSafetensorsIndex(source);
  std::vector<StoredTensor> found;
  found.reserve(query.names.size());
  for (const std::string& name : query.names) {
    const auto entry = index.find(name);
    if (entry == index.end()) {
      const auto is_there = [&](const std::string& other) { return index.contains(other); };
      const bool has_most =
          2 * std::ranges::count_if(query.names, is_there) > std::ssize(query.names);
      Fail(StatusCode::kNotFound, source.name(), " has no tensor '", name, "'",
           has_most ? ", though it has most of the others. Save it again in full" : kWrongPair);
    }
    if (query.check) query.check(name, entry->second.tensor);
    found.push_back(entry->second);
  }
  if (query.allow_partial) return found;
  const std::set<std::string_view> asked(query.names.begin(), query.names.end());
  for (const auto& [name, stored] : index) {
    SCULL_ENFORCE(asked.contains(name), source.name(), " has tensor '", name,
                  "' left over: ", asked.size(), " of its ", index.size(),
                  " tensors were asked for",
                  query.check ? kWrongPair : ". To load only some, set allow_partial");
  }
  return found;
}

}  // namespace

std::vector<StoredTensor> IndexWeights(const ByteSource& source, const WeightsQuery& query) {
  if (query.names.empty() && source.size() == 0) return {};
  const bool is_records = EnforceRole(source, FileRole::kWeights) == FileKind::kRecords;
  return is_records ? IndexRecords(source, query) : IndexSafetensors(source, query);
}

std::vector<std::pair<std::string, DenseTensor>> ListWeights(const ByteSource& source) {
  std::vector<std::pair<std::string, DenseTensor>> list;
  if (EnforceRole(source, FileRole::kWeights) == FileKind::kSafetensors) {
    for (const auto& [name, stored] : ReadSafetensorsIndex(source))
      list.emplace_back(name, stored.tensor);
    return list;
  }
  for (ByteCursor cursor(source); cursor.remaining() > 0;) {
    try {
      list.emplace_back(StrCat(list.size()), ReadRecordHeader(cursor, RecordKind::kDense).tensor);
    } catch (...) {
      RethrowWithContext(StrCat(source.name(), ": tensor ", list.size(), " "));
    }
    cursor.Seek(cursor.position() + list.back().second.bytes());
  }
  return list;
}

}  // namespace scull
