import QtQuick
import QtQuick.Controls.Basic
import QtQuick.Layouts

// One photo of the grid. It asks for its thumbnail for as long as it exists.
Item {
    id: tile

    required property QtObject library
    required property int photoId
    required property string name
    required property bool starred
    required property url thumbnail
    readonly property GridView grid: GridView.view
    readonly property bool inSight: grid !== null && y + height > grid.contentY && y < grid.contentY + grid.height

    signal activated

    function askForThumbnail() {
        if (thumbnail.toString() === "")
            library.wantThumbnail(photoId, inSight)
    }

    objectName: "tile" + photoId
    onInSightChanged: askForThumbnail()
    Component.onCompleted: askForThumbnail()
    Component.onDestruction: library.forgetThumbnail(photoId)

    Rectangle {
        anchors.fill: parent
        anchors.margins: 6
        color: "white"
        border.color: tile.GridView.isCurrentItem ? "#1f6feb" : "#d8dce1"
        border.width: 2

        TapHandler {
            onPressedChanged: if (pressed) tile.activated()
        }
        ColumnLayout {
            anchors.fill: parent
            anchors.margins: 2
            spacing: 0

            Image {
                Layout.fillWidth: true
                Layout.fillHeight: true
                source: tile.thumbnail
                asynchronous: true
                fillMode: Image.PreserveAspectCrop
            }
            RowLayout {
                spacing: 0

                Label {
                    Layout.fillWidth: true
                    leftPadding: 8
                    text: tile.name
                    textFormat: Text.PlainText
                    elide: Text.ElideMiddle
                }
                AbstractButton {
                    objectName: "star"
                    implicitWidth: 32
                    implicitHeight: 32
                    Accessible.name: tile.starred ? "Unstar" : "Star"
                    onClicked: tile.library.setStarred(tile.photoId, !tile.starred)

                    contentItem: Label {
                        text: tile.starred ? "★" : "☆"
                        color: tile.starred ? "#d68f00" : "#6e7781"
                        font.pixelSize: 20
                        horizontalAlignment: Text.AlignHCenter
                        verticalAlignment: Text.AlignVCenter
                    }
                }
            }
        }
    }
}
