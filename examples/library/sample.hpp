#pragma once

#include <QString>

namespace solo_library {

/// Fills a folder with image files of drawn landscapes. Most are hard links, so they take little
/// room. It throws if it cannot.
void make_sample(const QString& folder, int count);

}  // namespace solo_library
