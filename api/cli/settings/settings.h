#pragma once

// The files in which Paddle's toolkits say how a model's pictures are prepared.

#include <filesystem>
#include <optional>
#include <vector>

#include "api/cli/pictures/recipe.h"
#include "framework/formats/model_files.h"

namespace scull::cli {

// Those in a model's folder, the preferred one first.
std::vector<std::filesystem::path> FindSettings(const FileTree& tree,
                                                const std::filesystem::path& folder);

// From the first that can be understood. Warns of every file, step and key that is not applied.
std::optional<Recipe> ReadRecipe(const FileTree& tree, const std::filesystem::path& folder);

}  // namespace scull::cli
