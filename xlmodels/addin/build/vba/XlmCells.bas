' Carries a cell function's arguments to Python, and its result back. The functions are generated, in XlmFunctions.
Option Explicit
Option Private Module

Private Const SERVER As String = "xlmodels.addin.server"
Private python As Object
Private startFailure As String
Private nextStart As Date

Public Function XlmEvaluate(ByVal functionName As String, ByVal arguments As Variant) As Variant
    Dim book As Workbook, store As Worksheet, fingerprint As Variant, reply As Variant
    On Error GoTo Failed
    If TypeName(Application.Caller) = "Range" Then
        Set book = Application.Caller.Worksheet.Parent
    Else
        Set book = ActiveWorkbook
    End If
    Set store = XlmSheet(book, XLM_MODELS_SHEET)
    If Not store Is Nothing Then fingerprint = store.Range("A1").Value2

    If python Is Nothing Then Start
    reply = python.CallUDF(SERVER, "evaluate", Array(functionName, arguments, book.FullName, fingerprint))
    If Not IsArray(reply) Then
        ' Python has not seen these models yet.
        reply = python.CallUDF(SERVER, "evaluate", Array(functionName, arguments, book.FullName, fingerprint, _
            store.Range(store.Range("A1"), store.UsedRange).Value2))
    End If
    XlmEvaluate = Unpacked(reply)
    Exit Function
Failed:
    If functionName = XLM_EXPLAINER Then XlmEvaluate = Err.Description Else XlmEvaluate = CVErr(xlErrValue)
    Set python = Nothing
End Function

' An argument as plain values. Only an omitted one is Empty, so that a blank cell never stands for a default.
Public Function XlmPlain(Optional ByVal argument As Variant) As Variant
    If IsMissing(argument) Then Exit Function
    If Not IsObject(argument) Then
        XlmPlain = argument
    ElseIf argument.Areas.Count = 1 Then
        XlmPlain = argument.Value2
    Else
        XlmPlain = CVErr(xlErrRef)
    End If
    If IsEmpty(XlmPlain) Then XlmPlain = ""
End Function

' Excel cannot see a model file change, and the functions are not volatile, so Excel's events call this.
Public Sub XlmWatchFiles()
    If python Is Nothing Then Exit Sub
    On Error GoTo Failed
    If python.CallUDF(SERVER, "files_changed", Array()) Then Application.CalculateFull
    Exit Sub
Failed:
    Set python = Nothing
End Sub

Public Function XlmSheet(ByVal book As Workbook, ByVal sheetName As String) As Worksheet
    On Error Resume Next
    Set XlmSheet = book.Worksheets(sheetName)
    Err.Clear
End Function

' A start that fails takes seconds, so one failure answers for the other cells of the same calculation.
Private Sub Start()
    If Now < nextStart Then Err.Raise vbObjectError, , startFailure
    On Error GoTo Failed
    #If Mac Then
        Err.Raise vbObjectError, , "The XM_ functions need Excel for Windows. Use the Calculator sheet's formulas."
    #Else
        Set python = XlmBridge().XLPy()
    #End If
    Exit Sub
Failed:
    startFailure = Err.Description
    nextStart = DateAdd("s", 10, Now)
    Err.Raise vbObjectError, , startFailure
End Sub

' The reply is the height, the width, whether all is text, then the cells row by row. A whole number is an error's code.
Private Function Unpacked(ByVal reply As Variant) As Variant
    Dim block As Variant, texts() As String, mixed() As Variant, item As Variant, place As Long, wide As Long
    wide = reply(1)
    If reply(2) Then
        ' Excel refuses text of over 255 characters in an array of Variants.
        ReDim texts(1 To reply(0), 1 To wide)
        block = texts
    Else
        ReDim mixed(1 To reply(0), 1 To wide)
        block = mixed
    End If
    For place = 0 To UBound(reply) - 3
        item = reply(place + 3)
        If VarType(item) = vbLong Then item = CVErr(item)
        block(place \ wide + 1, place Mod wide + 1) = item
    Next
    If UBound(reply) = 3 Then Unpacked = item Else Unpacked = block
End Function
