#pragma once

#include <QByteArray>
#include <QString>
#include <QStringView>
#include <concepts>
#include <string>

#include "solo/job/key.hpp"

/// Qt's strings are text keys, equal to a `std::string` of the same UTF-8.
template <class T>
  requires std::same_as<T, QString> || std::same_as<T, QStringView> ||
           std::same_as<T, QLatin1String>
struct solo::KeyText<T> {
  static std::string text(const T& value) { return QAnyStringView(value).toString().toStdString(); }
};

template <>
struct solo::KeyText<QByteArray> {
  static std::string text(const QByteArray& value) { return value.toStdString(); }
};
