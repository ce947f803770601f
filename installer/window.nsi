; Makes sonocadx-window.exe, which has the icon and opens the window with no console.
Target amd64-unicode
RequestExecutionLevel user
SilentInstall silent
Name sonocadx
OutFile "${OUT}"
Icon "${PROGRAM}/sonocadx.ico"
VIProductVersion "${VERSION}.0"
VIAddVersionKey FileDescription sonocadx
VIAddVersionKey FileVersion "${VERSION}"
VIAddVersionKey LegalCopyright "MIT licence"

!include FileFunc.nsh

Section
    ${GetParameters} $0
    Exec '"$EXEDIR\python\pythonw.exe" -c "import sys, sonocadx.main; sys.exit(sonocadx.main.window())" $0'
    IfErrors 0 +2
        MessageBox MB_ICONSTOP "sonocadx cannot find its files. Unpack the whole ZIP, or install it again."
SectionEnd
