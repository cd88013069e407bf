#include "sample.hpp"

#include <QImage>
#include <QLinearGradient>
#include <QPainter>
#include <QRandomGenerator>
#include <array>
#include <filesystem>

#include "store_error.hpp"

namespace solo_library {
namespace {

constexpr int landscapes = 37;

QImage landscape(int number) {
  QRandomGenerator dice(static_cast<quint32>(number));
  QImage image(480, 360, QImage::Format_RGB32);
  const int hue = dice.bounded(170, 400);
  QLinearGradient sky(0, 0, 0, 260);
  sky.setColorAt(0, QColor::fromHsv(hue % 360, 150, 200));
  sky.setColorAt(1, QColor::fromHsv(35, 70, 255));
  QPainter painter(&image);
  painter.setRenderHint(QPainter::Antialiasing);
  painter.setPen(Qt::NoPen);
  painter.fillRect(image.rect(), sky);
  painter.setBrush(QColor(255, 250, 225));
  painter.drawEllipse(QPoint(dice.bounded(60, 420), dice.bounded(60, 170)), 26, 26);
  for (int ridge = 0; ridge < 4; ++ridge) {
    QPolygon hills{{480, 360}, {0, 360}};
    for (int x = 0; x <= 480; x += 60) hills << QPoint(x, 150 + 42 * ridge + dice.bounded(64));
    painter.setBrush(QColor::fromHsv(hue % 360, 70 + 25 * ridge, 185 - 42 * ridge));
    painter.drawPolygon(hills);
  }
  return image;
}

QString path_in(const QString& folder, int number) {
  static constexpr std::array places{"alps", "coast", "dunes", "fjord", "forest", "lake", "valley"};
  const char* const place = places[static_cast<std::size_t>(number) % places.size()];
  return folder + QString::asprintf("/%05d %s.jpg", number + 1, place);
}

}  // namespace

void make_sample(const QString& folder, int count) {
  for (int number = 0; number < count; ++number) {
    const QString path = path_in(folder, number);
    if (number >= landscapes) {
      std::filesystem::create_hard_link(path_in(folder, number % landscapes).toStdU16String(),
                                        path.toStdU16String());
    } else if (!landscape(number).save(path)) {
      throw StoreError("Could not write " + path);
    }
  }
}

}  // namespace solo_library
