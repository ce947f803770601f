; Makes the installer. It installs for one user, and needs no administrator.
Target amd64-unicode
RequestExecutionLevel user
ManifestDPIAware true
SetCompressor lzma
Name "sonocadx ${VERSION}"
OutFile "${OUT}"
BrandingText "For research, not diagnosis"
InstallDir "$LOCALAPPDATA\Programs\sonocadx"

!include MUI2.nsh
!include LogicLib.nsh
!include WinMessages.nsh

!define WINDOW "$INSTDIR\sonocadx-window.exe"
!define CLASSES "Software\Classes"
!define ENTRY "Software\Microsoft\Windows\CurrentVersion\Uninstall\sonocadx"
!define MUI_ICON "${PROGRAM}/sonocadx.ico"
!define MUI_UNICON "${PROGRAM}/sonocadx.ico"
!define MUI_WELCOMEPAGE_TEXT "sonocadx is for breast-ultrasound studies: for research, not diagnosis.$\n$\n\
    It is installed for you alone, needs no administrator, and works without a network."
!define MUI_FINISHPAGE_RUN "${WINDOW}"
!insertmacro MUI_PAGE_WELCOME
!insertmacro MUI_PAGE_INSTFILES
!insertmacro MUI_PAGE_FINISH
!insertmacro MUI_UNPAGE_CONFIRM
!insertmacro MUI_UNPAGE_INSTFILES
!insertmacro MUI_LANGUAGE English

; Removes an installed program, and nothing that a user has put beside it.
!macro RemoveProgram
    ${If} ${FileExists} "$INSTDIR\python\python311.dll"
        ClearErrors
        Delete "$INSTDIR\python\python311.dll"
        ${If} ${Errors}
            MessageBox MB_ICONSTOP "sonocadx is running. Close it, then try again." /SD IDOK
            Abort
        ${EndIf}
    ${EndIf}
    ${If} ${FileExists} "${WINDOW}"
        RMDir /r "$INSTDIR\python"
        RMDir /r "$INSTDIR\licences"
        RMDir /r "$INSTDIR\bin"
    ${EndIf}
!macroend

!macro ChangePath VERB
    ExecWait '"$INSTDIR\python\pythonw.exe" "$INSTDIR\python\user_path.py" ${VERB}'
    SendMessage ${HWND_BROADCAST} ${WM_SETTINGCHANGE} 0 "STR:Environment" /TIMEOUT=2000
!macroend

!macro Associate ENDING TITLE
    WriteRegStr HKCU "${CLASSES}\.${ENDING}" "" "sonocadx.${ENDING}"
    WriteRegStr HKCU "${CLASSES}\sonocadx.${ENDING}" "" "${TITLE}"
    WriteRegStr HKCU "${CLASSES}\sonocadx.${ENDING}\DefaultIcon" "" "$INSTDIR\sonocadx.ico"
    WriteRegStr HKCU "${CLASSES}\sonocadx.${ENDING}\shell\open\command" "" '"${WINDOW}" "%1"'
!macroend

!macro Dissociate ENDING
    DeleteRegKey HKCU "${CLASSES}\.${ENDING}"
    DeleteRegKey HKCU "${CLASSES}\sonocadx.${ENDING}"
!macroend

!macro AnnounceAssociations
    System::Call "shell32::SHChangeNotify(i 0x08000000, i 0, p 0, p 0)"
!macroend

Section
    !insertmacro RemoveProgram
    SetOutPath "$INSTDIR"
    File /r "${PROGRAM}/*"
    WriteUninstaller "$INSTDIR\uninstall.exe"
    !insertmacro ChangePath add
    SetOutPath "$DOCUMENTS" ; Where the shortcut starts.
    CreateShortcut "$SMPROGRAMS\sonocadx.lnk" "${WINDOW}" "" "$INSTDIR\sonocadx.ico"
    !insertmacro Associate sonopack "sonocadx reader's package"
    !insertmacro Associate sonomodel "sonocadx model"
    !insertmacro AnnounceAssociations
    WriteRegStr HKCU "${ENTRY}" DisplayName sonocadx
    WriteRegStr HKCU "${ENTRY}" DisplayVersion "${VERSION}"
    WriteRegStr HKCU "${ENTRY}" DisplayIcon "$INSTDIR\sonocadx.ico"
    WriteRegStr HKCU "${ENTRY}" UninstallString '"$INSTDIR\uninstall.exe"'
    WriteRegStr HKCU "${ENTRY}" QuietUninstallString '"$INSTDIR\uninstall.exe" /S'
    WriteRegDWORD HKCU "${ENTRY}" NoModify 1
    WriteRegDWORD HKCU "${ENTRY}" NoRepair 1
SectionEnd

Section Uninstall
    !insertmacro ChangePath remove
    !insertmacro RemoveProgram
    Delete "${WINDOW}"
    Delete "$INSTDIR\sonocadx.ico"
    Delete "$INSTDIR\LICENSE.txt"
    Delete "$INSTDIR\uninstall.exe"
    RMDir "$INSTDIR"
    Delete "$SMPROGRAMS\sonocadx.lnk"
    !insertmacro Dissociate sonopack
    !insertmacro Dissociate sonomodel
    !insertmacro AnnounceAssociations
    DeleteRegKey HKCU "${ENTRY}"
SectionEnd
