#pragma once

namespace scull::cli {

// Makes the standard streams pass bytes on as they are, and a console show them as UTF-8.
void SetUpStandardStreams();

}  // namespace scull::cli
