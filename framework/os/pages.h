#pragma once

namespace scull {

// Gives the system back the whole pages within a range of our own heap memory, which stays
// allocated. What they held is lost.
void DiscardPages(const void* begin, const void* end);

}  // namespace scull
