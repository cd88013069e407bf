import QtQuick
import QtQuick.Controls.Basic
import QtQuick.Layouts

ApplicationWindow {
    id: window

    required property QtObject library
    readonly property Tile current: grid.currentItem as Tile

    width: 940
    height: 620
    visible: true
    title: "solo-library"
    color: "#f3f4f6"

    component Command: ToolButton {
        focusPolicy: Qt.NoFocus
        opacity: enabled ? 1 : 0.4
    }

    header: ToolBar {
        padding: 6

        RowLayout {
            anchors.fill: parent

            TextField {
                objectName: "search"
                Layout.fillWidth: true
                placeholderText: "Search by name"
                onTextEdited: window.library.type(text)

                // The search that is restored at the start, but never one that is being typed.
                readonly property string inForce: window.library.search
                onInForceChanged: if (!activeFocus) text = inForce
            }
            Command {
                objectName: "undo"
                action: Action {
                    text: "Undo " + window.library.undoText
                    enabled: window.library.undoText !== ""
                    shortcut: StandardKey.Undo
                    onTriggered: window.library.undo()
                }
            }
            Command {
                objectName: "redo"
                action: Action {
                    text: "Redo " + window.library.redoText
                    enabled: window.library.redoText !== ""
                    shortcut: StandardKey.Redo
                    onTriggered: window.library.redo()
                }
            }
            Command {
                objectName: "rename"
                text: "Rename"
                enabled: window.current !== null
                onClicked: renaming.offer(window.current.photoId, window.current.name)
            }
            Command {
                objectName: "remove"
                text: "Remove"
                enabled: window.current !== null
                onClicked: {
                    question.text = "Move " + window.current.name + " to the folder .removed?"
                    window.library.remove(window.current.photoId, removing)
                }
            }
        }
    }

    ColumnLayout {
        anchors.fill: parent
        spacing: 0

        Banner {
            Layout.fillWidth: true
            text: window.library.startProblem
        }
        Banner {
            objectName: "problem"
            Layout.fillWidth: true
            rightPadding: dismiss.width
            text: window.library.problem

            Command {
                id: dismiss
                objectName: "dismiss"
                anchors.right: parent.right
                anchors.verticalCenter: parent.verticalCenter
                text: "Dismiss"
                onClicked: window.library.dismissProblem()
            }
        }
        GridView {
            id: grid
            objectName: "grid"
            Layout.fillWidth: true
            Layout.fillHeight: true
            Layout.margins: 6
            clip: true
            focus: true
            cellWidth: Math.floor(width / Math.max(1, Math.floor(width / window.library.tileSize)))
            cellHeight: window.library.tileSize
            model: window.library.photos
            ScrollBar.vertical: ScrollBar {
                minimumSize: 0.05
            }

            delegate: Tile {
                required property int index

                width: GridView.view.cellWidth
                height: GridView.view.cellHeight
                library: window.library
                onActivated: {
                    GridView.view.currentIndex = index
                    GridView.view.forceActiveFocus()
                }
            }
        }
    }

    footer: ToolBar {
        RowLayout {
            anchors.fill: parent

            Label {
                Layout.fillWidth: true
                leftPadding: 12
                text: window.library.scanning ? "Reading the folder…"
                    : grid.count.toLocaleString(Qt.locale(), "f", 0) + " of "
                      + window.library.total.toLocaleString(Qt.locale(), "f", 0) + " photos"
                      + (window.library.saving ? ", saving…" : "")
            }
            Slider {
                from: 120
                to: 280
                value: window.library.tileSize
                Accessible.name: "Size of the photos"
                onMoved: window.library.setTileSize(value)
            }
        }
    }

    Dialog {
        id: renaming
        objectName: "renaming"

        property int photoId

        function offer(id, name) {
            photoId = id
            newName.text = name
            open()
            newName.forceActiveFocus()
        }

        anchors.centerIn: parent
        modal: true
        title: "Rename"
        standardButtons: Dialog.Ok | Dialog.Cancel
        onAccepted: {
            // A name that the store refuses comes back for correction.
            const id = photoId, name = newName.text
            window.library.rename(id, name).then(null, error => {
                if (!error.cancelled && !renaming.visible)
                    renaming.offer(id, name)
            })
        }

        TextField {
            id: newName
            objectName: "newName"
            implicitWidth: 320
            onAccepted: renaming.accept()
        }
    }

    Dialog {
        id: removing
        objectName: "removing"
        anchors.centerIn: parent
        implicitWidth: 380
        modal: true
        title: "Remove"
        standardButtons: Dialog.Yes | Dialog.No

        Label {
            id: question
            width: 350
            wrapMode: Text.Wrap
            textFormat: Text.PlainText
        }
    }
}
