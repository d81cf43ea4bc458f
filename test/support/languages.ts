/**
 * Six facts about a project, and a question for each, in languages that the public sets leave out. A model wrote
 * them. The facts share words with each other, and the questions inflect them differently.
 */
export const LANGUAGES = {
  German: `
    Die Datenbank wird jede Nacht gesichert, und die Sicherungen bleiben dreißig Tage erhalten. | Wie lange behalten wir eine Sicherung?
    Die Datenbankverbindungen laufen über einen Pool mit zwanzig Plätzen. | Wie groß ist der Pool für die Verbindung?
    Rechnungen werden am ersten Werktag des Monats an die Kunden verschickt. | Wann bekommt ein Kunde seine Rechnung?
    Passwörter der Kunden werden mit Argon2 verschlüsselt gespeichert. | Wie speichern wir ein Passwort?
    Der Server in Frankfurt fiel wegen einer vollen Festplatte aus. | Welche Festplatten waren voll?
    Die Tests laufen jede Nacht auf dem Server in München. | Wo läuft der nächtliche Test?`,
  Russian: `
    Резервные копии базы данных создаются каждую ночь и хранятся тридцать дней. | Сколько хранится резервная копия?
    Соединения с базой данных идут через пул на двадцать мест. | Какой размер у пула соединений?
    Счета отправляются клиентам в первый рабочий день месяца. | Когда клиенту отправляют счёт?
    Пароли клиентов хранятся в зашифрованном виде. | Как мы храним пароль?
    Сервер во Франкфурте упал из-за переполненного диска. | Где переполнился диск?
    Тесты запускаются каждую ночь на сервере в Мюнхене. | Где идёт запуск тестов?`,
  Arabic: `
    تؤخذ النسخ الاحتياطية لقاعدة البيانات كل ليلة وتحفظ ثلاثين يوماً. | كم تبقى النسخة الاحتياطية؟
    تمر الاتصالات بقاعدة البيانات عبر مجمّع يتسع لعشرين. | ما حجم مجمع الاتصال؟
    تُرسل الفواتير إلى العملاء في أول يوم عمل من الشهر. | متى نرسل فواتير الشهر؟
    تحفظ كلمات المرور للعملاء مشفرة. | كيف نحفظ كلمة مرور؟
    توقف الخادم في فرانكفورت بسبب امتلاء القرص. | أين امتلأ قرص؟
    تعمل الاختبارات كل ليلة على الخادم في ميونخ. | أين يعمل الاختبار؟`,
  Hindi: `
    डेटाबेस का बैकअप हर रात बनता है और तीस दिनों तक रखा जाता है। | बैकअप कितने दिन रखते हैं?
    डेटाबेस के कनेक्शनों के लिए बीस जगहों वाला पूल है। | कनेक्शन की सीमा क्या है?
    ग्राहकों को बिल महीने के पहले कामकाजी दिन भेजे जाते हैं। | ग्राहक को बिल कब मिलता है?
    ग्राहकों के पासवर्ड एन्क्रिप्ट करके रखे जाते हैं। | पासवर्डों को कैसे सहेजते हैं?
    फ़्रैंकफ़र्ट का सर्वर डिस्क भरने से बंद हुआ। | फ्रैंकफर्ट में क्या खराबी थी?
    परीक्षण हर रात म्यूनिख के सर्वर पर चलते हैं। | परीक्षणों को कहाँ चलाया जाता है?`,
  Thai: `
    เราสำรองฐานข้อมูลทุกคืนและเก็บไว้สามสิบวัน | ข้อมูลสำรองเก็บไว้กี่วัน
    การเชื่อมต่อฐานข้อมูลจำกัดไว้ที่ยี่สิบรายการ | เชื่อมต่อได้กี่รายการ
    ใบแจ้งหนี้ส่งให้ลูกค้าในวันทำการแรกของเดือน | ลูกค้าได้รับใบแจ้งหนี้เมื่อไร
    รหัสผ่านของลูกค้าถูกเข้ารหัสก่อนจัดเก็บ | เราเก็บรหัสผ่านอย่างไร
    เซิร์ฟเวอร์ที่แฟรงก์เฟิร์ตล่มเพราะดิสก์เต็ม | ดิสก์เต็มที่ไหน
    การทดสอบทำงานทุกคืนบนเซิร์ฟเวอร์ที่มิวนิก | เราทดสอบที่ไหน`,
  Vietnamese: `
    Cơ sở dữ liệu được sao lưu mỗi đêm và bản sao được giữ ba mươi ngày. | Bản sao lưu được giữ bao lâu?
    Kết nối tới cơ sở dữ liệu bị giới hạn ở hai mươi. | Giới hạn kết nối là bao nhiêu?
    Hóa đơn được gửi cho khách hàng vào ngày làm việc đầu tháng. | khi nao gui hoa don?
    Mật khẩu của khách hàng được mã hóa trước khi lưu. | Mật khẩu được lưu thế nào?
    Máy chủ ở Frankfurt ngừng chạy vì bão. | Bão gây ra sự cố gì?
    Báo cáo kiểm thử chạy mỗi đêm trên máy chủ ở Munich. | Báo cáo chạy ở đâu?`,
  Turkish: `
    Veritabanının yedekleri her gece alınır ve otuz gün saklanır. | Yedek kaç gün tutuluyor?
    Veritabanı bağlantıları yirmi kişilik bir havuzdan geçer. | Bağlantı havuzu ne kadar büyük?
    Faturalar müşterilere ayın ilk iş günü gönderilir. | Müşteri faturasını ne zaman alır?
    Müşterilerin parolaları şifrelenerek saklanır. | Parolayı nasıl saklıyoruz?
    Frankfurt'taki sunucu, diski dolduğu için çöktü. | Hangi sunucunun diskinde yer kalmadı?
    Testler her gece İstanbul'daki sunucuda çalışır. | istanbulda ne çalışıyor?`,
  Greek: `
    Τα αντίγραφα της βάσης δεδομένων λαμβάνονται κάθε νύχτα και φυλάσσονται τριάντα ημέρες. | Πόσο φυλάσσεται ένα αντίγραφο;
    Οι συνδέσεις με τη βάση δεδομένων περιορίζονται σε είκοσι. | Ποιο είναι το όριο των συνδέσεων;
    Τα τιμολόγια στέλνονται στους πελάτες την πρώτη εργάσιμη του μήνα. | Πότε παίρνει ο πελάτης το τιμολόγιο;
    Οι κωδικοί των πελατών αποθηκεύονται κρυπτογραφημένοι. | Πώς αποθηκεύουμε έναν κωδικό;
    Ο διακομιστής στη Φρανκφούρτη έπεσε επειδή γέμισε ο δίσκος. | Ποιοι δίσκοι γέμισαν;
    Οι δοκιμές τρέχουν κάθε νύχτα στον διακομιστή του Μονάχου. | Πού τρέχει η δοκιμή;`,
  Korean: `
    데이터베이스는 매일 밤 백업하고 삼십 일 동안 보관합니다. | 백업은 얼마나 보관하나요?
    데이터베이스 연결은 스무 개로 제한됩니다. | 연결의 제한이 몇 개인가요?
    청구서는 매달 첫 영업일에 고객에게 보냅니다. | 고객은 청구서를 언제 받나요?
    고객의 비밀번호는 암호화해서 저장합니다. | 비밀번호를 어떻게 저장하나요?
    프랑크푸르트 서버는 디스크가 가득 차서 멈췄습니다. | 디스크는 어디에서 찼나요?
    테스트는 매일 밤 뮌헨 서버에서 실행됩니다. | 테스트를 어디서 실행하나요?`,
  Japanese: `
    データベースは毎晩バックアップし、三十日間保管します。 | バックアップの保管期間はどのくらいですか？
    データベースへの接続は二十までに制限されています。 | 接続はいくつまでですか？
    請求書は毎月最初の営業日に顧客へ送ります。 | 顧客はいつ請求書を受け取りますか？
    顧客のパスワードは暗号化して保存します。 | パスワードはどう保存していますか？
    フランクフルトのサーバーはディスクが満杯で停止しました。 | ディスクがいっぱいになったのはどこですか？
    テストは毎晩ミュンヘンのサーバーで実行されます。 | テストはどこで動きますか？`,
  // Cortex has no stop words for these two.
  Polish: `
    Kopie zapasowe bazy danych powstają co noc i są przechowywane trzydzieści dni. | Jak długo trzymamy kopię zapasową?
    Połączenia z bazą danych przechodzą przez pulę dwudziestu miejsc. | Jaki jest limit połączeń?
    Faktury są wysyłane klientom pierwszego dnia roboczego miesiąca. | Kiedy klient dostaje fakturę?
    Hasła klientów są przechowywane w postaci zaszyfrowanej. | Jak szyfrujemy hasło?
    Serwer we Frankfurcie padł z powodu pełnego dysku. | Gdzie dysk był pełny?
    Testy działają co noc na serwerze w Monachium. | Gdzie szukać wyników testów?`,
  Indonesian: `
    Basis data dicadangkan setiap malam dan cadangannya disimpan tiga puluh hari. | Berapa lama cadangan disimpan?
    Koneksi ke basis data dibatasi dua puluh. | Berapa batas koneksinya?
    Tagihan dikirim kepada pelanggan pada hari kerja pertama. | Kapan pelanggan menerima tagihannya?
    Kata sandi pelanggan disimpan dalam bentuk terenkripsi. | Bagaimana kita menyimpan sandinya?
    Server di Frankfurt mati karena cakramnya penuh. | Cakram mana yang kepenuhan?
    Pengujian berjalan setiap malam di server Munich. | Di mana pengujiannya dijalankan?`,
};

export function factsOf(lines: string): { fact: string; question: string }[] {
  return Array.from(lines.matchAll(/(\S.*) \| (.*)/g), ([, fact = "", question = ""]) => ({ fact, question }));
}
